"""Word lists, shipped with their licences."""
