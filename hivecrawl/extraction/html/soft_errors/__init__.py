"""Pages that answer 200, but are only an error, a notice or a sign-in form."""
