"""Hydro's folders, and the variant of them that FrontierCS uses."""
