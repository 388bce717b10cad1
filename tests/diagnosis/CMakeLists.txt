# The trials drive the probe, the explainer and the gate as well.
foreach(name ${programs})
  target_link_libraries(${name} PRIVATE wl_support wl_app)
endforeach()
