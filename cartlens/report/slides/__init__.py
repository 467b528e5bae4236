"""Sections as editable PowerPoint slides."""
