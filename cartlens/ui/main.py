"""What runs on every click: the frame, the sidebar, then the chosen page."""

from importlib.resources import files

import streamlit as st

from cartlens.ui import blocks, navigation, sidebar
from cartlens.ui.serving import sign_in

assets = files("cartlens.assets")
icon, logo, styles, history = (
    (assets / name).read_text("utf-8") for name in ("icon.svg", "logo.svg", "dashboard.css", "history.js")
)
st.set_page_config(page_icon=icon, layout="wide", initial_sidebar_state=290)
st.logo(logo, size="large", icon_image=icon)
st.html(f"<style>{styles}</style>")
with st.container(key="script"):
    st.html(f"<script>{history}</script>", unsafe_allow_javascript=True)

page = navigation.menu()
st.set_page_config(page_title=f"{page.title} · Cartlens")
sidebar.draw()
sign_in.sign_out_button()
with blocks.plain_errors():
    page.run()
