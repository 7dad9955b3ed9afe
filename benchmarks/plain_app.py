"""The usual Streamlit digit app, as a peer: a full rerun for each stroke, `image_data` and a Plotly bar chart."""

import numpy as np
import plotly.express as px
import streamlit as st
from PIL import Image
from streamlit_drawable_canvas import st_canvas

import nncore

model = st.cache_resource(nncore.load_model)()
result = st_canvas(
    stroke_width=12,
    stroke_color="white",
    background_color="black",
    height=280,
    width=280,
    return_image_data=True,
    key="ink",
)
pixels = np.zeros(400)
if result.image_data is not None:
    pixels = np.asarray(Image.fromarray(result.image_data).convert("L").resize((20, 20))).ravel() / 255
outputs = model.network.outputs(pixels[None].astype(np.float32))[0]
st.text(f"Answer {outputs.argmax()} {pixels.sum():.3f}")
st.plotly_chart(px.bar(x=range(10), y=outputs))
