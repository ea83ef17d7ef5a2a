"""This app builds a study of simulated patients and invented interviews."""
