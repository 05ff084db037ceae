"""User corrections, and precision estimates from reviewed rows."""
