"""The files that leave a study, all through the privacy gate, and the REFI-QDA projects that come in."""
