"""The dashboard, for `streamlit run app.py`."""

import streamlit as st

from cartlens.ui.serving.server import SCRIPT, configure

# With pages/ beside an ordinary entry script, a deep link on a cold server would skip that script.
app = st.App(SCRIPT, **configure())
