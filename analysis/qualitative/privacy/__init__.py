"""Finding what might identify someone, or what they said. A person reviews everything that is found."""
