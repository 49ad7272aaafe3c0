extends SceneTree


func until(condition):
	while not condition.call():
		await process_frame


func press(key, down):
	var event = InputEventKey.new()
	event.physical_keycode = key
	event.pressed = down
	Input.parse_input_event(event)


func _initialize():
	var marker = PackedScene.new()
	var template = Marker3D.new()
	marker.pack(template)
	template.free()
	var client = TumbleClient.new()
	client.address = OS.get_environment("ADDRESS")
	client.token = OS.get_environment("TOKEN")
	client.scenes["Crate"] = marker
	root.add_child(client)
	await client.joined
	await until(func(): return client.character)
	print("joined as ", client.character.name)
	var crate = client.find("Crate")
	await until(func(): return client.view.node_of(crate) and absf(client.view.node_of(crate).position.y - 1) < 0.05)
	print("the crate fell")
	press(KEY_D, true)
	await until(func(): return client.character.position.x > 8)
	press(KEY_D, false)
	print("walked, ", "predicted" if client.character.is_predicted else "not predicted")
	client.find("Echo").send(["é", (1 << 53) + 1, {"at": [Vector3(1, 2, 3)]}, crate])
	var values = await client.find("Echo").received
	print("echo: %s %d %d %s" % [values[0], values[1], values[2].at[0].z, values[3].name])
	var changed = []
	client.workspace.attribute_changed.connect(changed.append)
	print("sum: ", (await client.find("Sum").invoke([2, 3])).values[0])
	print("refused: ", (await client.find("Sum").invoke([2])).error)
	await until(func(): return "score" in changed)
	print("score: ", client.workspace.get_attribute("score"))
	await until(func(): return client.connection.tumble_stat(TumbleConnection.STAT_SILENCE) > 2)
	await until(func(): return client.workspace.get_attribute("back"))
	print("survived")
	client.find("Echo").send(["done"])
	var why = await client.closed
	print("kicked: " if why[0] == TumbleConnection.CLOSE_KICKED else "closed: ", why[1])
	quit()
