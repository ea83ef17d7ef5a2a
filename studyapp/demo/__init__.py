"""A study of simulated patients and invented interviews."""
