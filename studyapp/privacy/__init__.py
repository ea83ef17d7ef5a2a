"""Consent, approval, anonymising and withdrawal, and the gate that every export and report passes."""
