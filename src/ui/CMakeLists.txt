# In the order that the console cycles through them.
set(themes default dark light high-contrast colour-blind monochrome)
list(TRANSFORM themes REPLACE ".+" "${PROJECT_SOURCE_DIR}/themes/\\0.ini")
wirelag_embed(wl_ui wl_builtin_themes ${themes})
