"""Writing guides and holding interviews."""
