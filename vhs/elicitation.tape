# A server asks for a form in the middle of a call.
# last frame: blue-green, 3 replicas
Type "y"
Wait+Screen /deployer +2 tools/
Ctrl+U
Show
Type "deploy prod-vpc" Enter
Wait+Screen /yes, once/
Sleep 1s
Type "y"
Wait+Screen /ctrl\+s submit/
Sleep 1.5s
Right
Sleep 500ms
Tab Backspace
Type "3"
Sleep 1.5s
Ctrl+S
Wait+Screen /(?s)Deployed.*Deployed.*replicas/
Sleep 3s
