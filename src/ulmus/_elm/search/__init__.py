"""From a sample of rows to the hidden layer that suits them."""

from ulmus._elm.search.search import Choice, search_layer

__all__ = ["Choice", "search_layer"]
