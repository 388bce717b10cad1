file(GLOB builtin_files CONFIGURE_DEPENDS builtin/*.ini)
wirelag_embed(wl_profile wl_builtin_profiles ${builtin_files})
