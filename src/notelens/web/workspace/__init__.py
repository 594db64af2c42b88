"""The requests of the start page and of a study's own page. The coding screen's are in `web.app`."""
