# A weak reference does not pull a command out of its library.
file(GLOB command_sources CONFIGURE_DEPENDS app/cmd_*.c)
foreach(source ${command_sources})
  get_filename_component(name ${source} NAME_WE)
  target_link_options(wirelag PRIVATE LINKER:-u,wl_${name})
endforeach()
