"""Which behaviours go with lost purchases, compared like with like."""

from cartlens.explain.findings.examples import examples
from cartlens.explain.findings.move import Move
from cartlens.explain.findings.pages import page_effects
from cartlens.explain.findings.pattern import Pattern
from cartlens.explain.findings.results import Finding, Findings
from cartlens.explain.findings.search import assess, find
from cartlens.explain.findings.segments import Segment, segments_of
from cartlens.explain.findings.stages import stage_choices
from cartlens.explain.findings.timing import weekly

__all__ = [
    "Finding",
    "Findings",
    "Move",
    "Pattern",
    "Segment",
    "assess",
    "examples",
    "find",
    "page_effects",
    "segments_of",
    "stage_choices",
    "weekly",
]
