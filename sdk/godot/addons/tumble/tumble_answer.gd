class_name TumbleAnswer
extends RefCounted
## What came of a call of a RemoteFunction.

signal ended

## What the script's handler returned.
var values: Array = []
## Empty unless it failed.
var error: String = ""
