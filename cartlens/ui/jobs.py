"""Long work in the background. A click elsewhere leaves it running; coming back picks it up."""

import threading
from collections.abc import Callable, Hashable
from concurrent.futures import Future, wait
from dataclasses import replace
from typing import Any, TypeVar

import streamlit as st

from cartlens.progress import Progress
from cartlens.study.study import Study
from cartlens.ui import blocks

T = TypeVar("T")
_QUIET_SECONDS = 0.4
_MOST_KEPT = 16


class Cancelled(Exception):
    """Raised inside the work, the next time that it reports progress."""


class Job:
    def __init__(self, work: Callable[[Progress], Any]) -> None:
        self.future: Future = Future()
        self.done, self.doing, self.is_cancelled = 0.0, "", False
        threading.Thread(target=self._run, args=(work,), daemon=True).start()

    def cancel(self) -> None:
        self.is_cancelled = True

    def _run(self, work: Callable[[Progress], Any]) -> None:
        try:
            self.future.set_result(work(self._report))
        except BaseException as error:  # handed to whoever waits
            self.future.set_exception(error)

    def _report(self, done: float, doing: str) -> None:
        if self.is_cancelled:
            raise Cancelled
        self.done, self.doing = min(max(done, 0.0), 1.0), doing


def run(label: str, key: Hashable, work: Callable[[Progress], T]) -> T:
    """The work's result, behind a progress bar with a Cancel button if it takes a while."""
    jobs: dict[Hashable, Job] = st.session_state.setdefault("_jobs", {})
    for finished in [other for other, job in jobs.items() if job.future.done()][:-_MOST_KEPT]:
        del jobs[finished]
    if key not in jobs:
        jobs[key] = Job(work)
    job, slot = jobs[key], st.empty()
    if job.is_cancelled:
        with slot.container():
            blocks.notice(f"{label}: cancelled. Change the settings, or start again.")
            if st.button("Start again"):
                del jobs[key]
                st.rerun()
        st.stop()
    if not wait([job.future], _QUIET_SECONDS).done:
        with slot.container(border=True):
            blocks.caption(label, "You can use other pages meanwhile. The result is stored.")
            bar = st.progress(0.0)
            st.button("Cancel", on_click=job.cancel, key=f"cancel-{hash(key)}")
        while not wait([job.future], 0.1).done:
            bar.progress(job.done, job.doing or None)
        slot.empty()
    return jobs.pop(key).future.result()


def compute(label: str, study: Study, work: Callable[[Study], T], *also: Hashable) -> T:
    """Work on a study. `also` is whatever else decides the result."""
    key = (label, study.store, study.settings, study.filters, also)
    return run(label, key, lambda progress: work(replace(study, progress=progress)))


def trained(study: Study) -> Study:
    """The study, once its model is trained and has explained its held-out sessions."""
    compute(f"Preparing {study.model_label}", study, lambda watched: watched.run.contributions())
    return study


def is_running(key: Hashable) -> bool:
    """Whether work that a button started is still to be collected."""
    return key in st.session_state.get("_jobs", {})
