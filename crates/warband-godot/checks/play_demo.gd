extends SceneTree
## Plays the demo with one click, and prints what `demo_in_rust.rs` prints. Run it in the demo's
## project: play_demo.gd -- TICKS [SCREENSHOT]

const CLICK_TICK: int = 30

var _battle: Node2D = load("res://battle.tscn").instantiate()


func _initialize() -> void:
	var args: PackedStringArray = OS.get_cmdline_user_args()
	root.add_child(_battle)
	for tick: int in args[0].to_int() + 1:
		await physics_frame
		if tick == CLICK_TICK:
			var click: InputEventMouseButton = InputEventMouseButton.new()
			click.button_index = MOUSE_BUTTON_LEFT
			click.pressed = true
			click.position = Vector2(480, 120)
			root.push_input(click, true)
		if tick % 300 == 0 and tick > 0:
			_print_state(tick)
	print(_battle.get_node("Status").text)
	if args.size() > 1:
		root.get_texture().get_image().save_png(args[1])
	quit()


func _print_state(tick: int) -> void:
	var pieces: Array[Node] = _battle.get_children().filter(
		func(child: Node) -> bool: return child.has_method("attack")
	)
	var health: float = 0.0
	for piece: Node in pieces:
		health += piece.health
	var checksum: String = String.num_uint64(_battle.ai.checksum(), 16).lpad(16, "0")
	print("tick %d pieces %d health %d checksum %s" % [tick, pieces.size(), health, checksum])
