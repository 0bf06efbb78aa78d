class Error(Exception):
    """A setting or a key file is wrong, or no server answered."""


class Refused(Error):
    """Every server turned down the key or the request."""
