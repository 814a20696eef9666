# A tool is found in Catalog, and run by hand from its form.
# last frame: edge-cache
Type "y"
Wait+Screen /deployer +2 tools/
Tab
Type "2"
Wait+Screen /list_templates/
Show
Sleep 1.5s
Type "/list_t" Enter
Sleep 1s
Enter
Wait+Screen /ctrl\+s/
Right Space
Sleep 1.5s
Ctrl+S
Wait+Screen /East Asia/
Sleep 3s
