"""The style, the palette and the charts that kinds of explanation share."""
