"""The pages on participants, anonymising, withdrawal and what is withheld."""
