"""API descriptions in OpenAPI 3 and Swagger 2, and the pages that show them."""
