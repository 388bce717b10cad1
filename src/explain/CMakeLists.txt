target_link_libraries(wl_explain PUBLIC PkgConfig::NCURSES)
