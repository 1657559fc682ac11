"""The `rfc` profile: Requests for Comments, from their fixed-width text."""
