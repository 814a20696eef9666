# A call's frames are read in Traffic, and its request is sent again.
# last frame: tools/call
Type "y"
Wait+Screen /deployer +2 tools/
Enter
Wait+Screen /budget/
Tab
Type "3"
Wait+Screen /tools.call/
Show
Sleep 1.5s
Type "/get_template" Enter
Sleep 1.5s
Type "r"
Wait+Screen /ctrl\+s/
Sleep 2s
Ctrl+S
Wait+Screen /cidr/
Sleep 3s
