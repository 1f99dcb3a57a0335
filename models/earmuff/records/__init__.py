"""`Record`, and how a row or a platform's event becomes one."""
