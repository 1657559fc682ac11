"""Pages that only take the place of another: a sign-in form, a "not found" and the like."""
