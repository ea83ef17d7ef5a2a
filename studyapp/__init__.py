"""The web app and the commands. Only this package imports Django."""
