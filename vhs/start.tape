# Every tape begins with this one: the demo, at its question about the deployer.
Set Shell bash
Set FontFamily "JetBrains Mono, DejaVu Sans Mono, Noto Sans Mono CJK SC, Noto Color Emoji"
Set FontSize 14
Set Width 1200
Set Height 640
Set Padding 12
Set Framerate 12
Set TypingSpeed 45ms
Set CursorBlink false
Set WaitTimeout 60s

Hide
Type "patchbay demo" Enter
Wait+Screen /y approve/
