"""Digit Lab. Start it with `digitlab`, or with `streamlit run app.py`."""

import streamlit as st

from nncore.ui import site
from nncore.ui.web import server

app = st.App(site.show, routes=server.ROUTES, middleware=server.MIDDLEWARE, lifespan=server.lifespan)
