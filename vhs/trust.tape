# A project server is approved, and its destructive tool asks permission.
# last frame: destructive
# last frame: mcp__deployer__deploy
Show
Sleep 3s
Type "y"
Wait+Screen /deployer +2 tools/
Ctrl+U
Type "deploy prod-vpc" Enter
Wait+Screen /yes, once/
Sleep 4s
