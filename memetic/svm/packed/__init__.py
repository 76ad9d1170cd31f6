"""A model in as few bits as keep its predictions, and what that costs on a device."""
