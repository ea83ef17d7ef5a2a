"""This package writes results as files that people read: reports from blocks, and spreadsheets from rows."""

from analysis.documents.blocks import Block, Heading, Image, Quote, Table, as_docx, as_html

__all__ = ["Block", "Heading", "Image", "Quote", "Table", "as_docx", "as_html"]
