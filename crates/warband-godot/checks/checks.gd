extends SceneTree
## Checks the extension as a script sees it. Each `check_` method gets an engine of its own.

var _ai: Warband
var _faults: Array[String] = []
var _signalled: Array[WarbandCall] = []
var _notices: Array[String] = []
var _failures: int = 0


class Patient:
	extends Node2D
	var health: Variant = 10
	var rival: Node


class Medic:
	extends Node2D
	var answer: Variant
	var calls: Array[WarbandCall] = []
	var outcomes: Array[StringName] = []

	func heal(call: WarbandCall) -> Variant:
		calls.append(call)
		call.stopped.connect(func(outcome: StringName) -> void: outcomes.append(outcome))
		return answer


func _initialize() -> void:
	await physics_frame
	var passed: int = 0
	for method: Dictionary in get_script().get_script_method_list():
		if method.name.begins_with("check_"):
			_begin()
			await call(method.name)
			_expect(_faults, [])
			_ai.free()
			passed += 1
	if _failures == 0:
		print("%d checks passed" % passed)
	quit(_failures)


func check_a_method_gets_its_call_and_can_answer_at_once() -> void:
	var medic: Medic = _add(Medic.new(), "medic")
	var patient: Patient = _add(Patient.new(), "patient")
	medic.answer = true
	_run(2)
	var first: WarbandCall = medic.calls[0]
	_expect(
		[first.handler, first.agent, first.target, first.place], [&"heal", medic, patient, null]
	)
	_expect([first.arg("dose"), first.arg("herb"), first.arg("other")], [20.0, &"sage", null])
	_expect([medic.outcomes, first.done()], [[&"done"], false])
	_expect(_ai.explain(medic).contains("heal"), true)
	patient.health = 90
	_expect(_ai.why_not(medic, "heal").contains("target.health < 50"), true)


func check_a_freed_or_pooled_node_is_a_despawn() -> void:
	var medic: Medic = _add(Medic.new(), "medic")
	var patient: Patient = _add(Patient.new(), "patient")
	var first_id: int = _ai.id_of(patient)
	_run(1)
	_ai.remove_child(patient)
	_run(1)
	_expect([medic.outcomes, _ai.id_of(patient)], [[&"cancelled"], -1])
	_ai.add_child(patient)
	_run(30)
	_expect([medic.calls.size(), _ai.id_of(patient) != first_id], [2, true])
	patient.free()
	_run(1)
	_expect([medic.outcomes.size(), medic.calls[1].is_running], [2, false])


func check_inputs_and_fetchers_are_scripts_and_a_signal_gets_other_calls() -> void:
	var goat: Patient = _add(Patient.new(), "goat")
	goat.position = Vector2(2, 0)
	goat.rival = _add(Patient.new(), "patient")
	_ai.set_global("night", true)
	_ai.set_variable(goat, "mood", 3)
	_run(1)
	_expect([_signalled.size(), _signalled[0].place], [1, Vector2(5, 0)])
	var read: Array = ["height_here", "is_night", "rival_health"]
	_expect(
		read.map(func(it: String) -> Variant: return _ai.evaluate(goat, it)), [20.0, true, 10.0]
	)
	_expect(_ai.get_variable(goat, "mood"), 3.0)


func check_a_squad_goes_round_a_wall_of_our_map_in_2d_and_3d() -> void:
	_ai.set_map(Vector2i(32, 32))
	_ai.set_map_transform(Vector2(-16, -16), 1.0)
	_ai.set_terrain(Rect2i(16, 0, 1, 26), "Wall")
	for is_3d: bool in [false, true]:
		_ai.is_3d = is_3d
		var units: Array[Node] = []
		for index: int in 4:
			units.append(_add(Node3D.new() if is_3d else Node2D.new(), "rifleman"))
			units[index].position = Vector3(-9, 2, index) if is_3d else Vector2(-9, index)
		var goal: Variant = Vector3(9, 2, -3) if is_3d else Vector2(9, -3)
		_ai.order(_ai.form_squad("section", units, null), "advance", goal)
		_run(20)
		_expect(units[0].position.x < 0, true)
		_run(900)
		_expect(units.all(func(it: Node) -> bool: return it.position.distance_to(goal) < 5), true)
		_expect(_notices.count("order_done advance"), 2 if is_3d else 1)
		_ai.remove(units)


func check_godots_navigation_moves_a_squad_in_2d() -> void:
	var mesh: NavigationPolygon = NavigationPolygon.new()
	mesh.vertices = _corners()
	_quads().map(mesh.add_polygon)
	var region: NavigationRegion2D = NavigationRegion2D.new()
	region.navigation_polygon = mesh
	await _navigate(region, CharacterBody2D, func(at: Vector2) -> Vector2: return at)


func check_godots_navigation_moves_a_squad_in_3d() -> void:
	var lift: Callable = func(at: Vector2) -> Vector3: return Vector3(at.x, 0, at.y)
	var mesh: NavigationMesh = NavigationMesh.new()
	mesh.vertices = Array(_corners()).map(lift)
	_quads().map(mesh.add_polygon)
	var region: NavigationRegion3D = NavigationRegion3D.new()
	region.navigation_mesh = mesh
	_ai.is_3d = true
	await _navigate(region, Node3D, lift)


func check_a_restored_game_goes_on_with_new_nodes_and_its_calls() -> void:
	_add_ward(["Medic", "Near", "Far"])
	_run(40)
	var saved: PackedByteArray = _ai.save()
	_run(40)
	var checksum: int = _ai.checksum()
	_ai.free()
	_begin()
	var medic: Medic = _add_ward(["Far", "Near", "Medic"])
	_expect(_ai.restore(saved), true)
	_expect([medic.calls[0].is_resumed, medic.calls[0].target.name], [true, &"Near"])
	_run(40)
	_expect([_ai.checksum(), medic.calls.size(), medic.calls[0].done()], [checksum, 1, true])

	for index: int in range(0, saved.size(), 7):
		var damaged: PackedByteArray = saved.duplicate()
		damaged[index] ^= 0x10
		_expect([_ai.restore(damaged), _ai.restore(saved.slice(0, index))], [false, false])
	_expect(_faults.all(func(it: String) -> bool: return it.contains("cannot restore")), true)
	_faults.clear()
	_ai.get_node("Far").free()
	_ai.restore(saved)
	_expect_fault("the first is Far")


func check_a_save_of_format_1_opens() -> void:
	var medic: Medic = _add_ward(["Medic", "Near", "Far"])
	_expect(_ai.restore(FileAccess.get_file_as_bytes("res://format-1.save")), true)
	_expect([medic.calls[0].arg("dose"), _ai.doing(medic)], [20.0, PackedStringArray(["heal"])])


func check_specs_reload_and_an_error_names_its_place() -> void:
	var text: String = (
		'{"actions": {"%s": {\n"do": "%s"}}, ' + '"brains": {"medic": {"actions": ["%s"]}}}'
	)
	_write("user://reload.json", text % ["first", "heal", "first"])
	_ai.specs = ["user://reload.json"]
	var medic: Medic = _add(Medic.new(), "medic")
	_run(1)
	_write("user://reload.json", text % ["second", "hael", "second"])
	OS.delay_msec(600)
	_run(2)
	_expect_fault("user://reload.json:2:")
	_expect(_ai.doing(medic), PackedStringArray(["first"]))
	_write(
		"user://reload.json", "\ufeff" + (text % ["third", "heal", "third"]).replace("\n", "\r\n")
	)
	OS.delay_msec(600)
	_run(2)
	_expect(_ai.doing(medic), PackedStringArray(["third"]))
	_ai.specs = ["res://ai"]
	_ai.params = {"wounded": 5}
	_add(Patient.new(), "patient")
	_expect_fault("patient")
	_expect(_ai.reload(), true)
	_run(30)
	_expect(_ai.doing(medic), PackedStringArray())


func check_arrays_and_nodes_share_an_engine() -> void:
	var medic: Medic = _add(Medic.new(), "medic")
	var first: int = _ai.reserve(3)
	_ai.spawn([first, first + 1], "patient")
	_ai.spawn(first + 2, "rifleman")
	_ai.set_column("health", PackedInt32Array([80, 20]), first)
	var places: PackedVector3Array = [Vector3.ZERO, Vector3.ZERO, Vector3(0, 7, 0)]
	_ai.order(first + 2, "go", {"place": Vector3(3, 0, 4)})
	for tick: int in 60:
		_ai.set_column("position", places, first)
		_ai.tick()
		places = _ai.apply_steering(places, first)
	_expect(
		[medic.calls[0].target, places[2].distance_to(Vector3(3, 7, 4)) < 0.5], [first + 1, true]
	)


func check_a_constant_is_read_once_for_each_holder_of_a_row() -> void:
	_ai.expose_constant("first_health", "number", "health")
	_write(
		"user://constant.json",
		'{"expressions": {"both": "first_health * 100 + health"}, "brains": {"patient": {}}}'
	)
	_ai.specs = ["user://constant.json"]
	var patient: Patient = _add(Patient.new(), "patient")
	_run(1)
	patient.health = 7
	_expect(_ai.evaluate(patient, "both"), 1007.0)
	_ai.remove(patient)
	_ai.add(patient, "patient")
	_expect(_ai.evaluate(patient, "both"), 707.0)


## `.ci/godot` then has `warband explain` read both files.
func check_a_match_is_recorded_with_names_and_reasons() -> void:
	_ai.record_to = "res://streamed.wbr"
	_ai.keep_seconds = 1.0
	var medic: Medic = _add_ward(["Medic", "Near", "Far"])
	_run(1)
	medic.calls[0].fail("the bag is empty")
	_expect([_ai.note(medic, "tired"), _ai.note(Vector2.ONE, "here")], [true, true])
	_run(5)
	_expect(_ai.save_recording("res://kept.wbr"), true)
	_ai.record_to = "res://nowhere/match.wbr"
	_run(2)
	_expect_fault("nowhere/match.wbr")


func check_one_switch_serves_the_live_viewer() -> void:
	_ai.live_viewer = true
	_add_ward(["Medic", "Near", "Far"])
	_run(3)
	var request: HTTPRequest = HTTPRequest.new()
	_ai.add_child(request)
	request.request(_ai.get_viewer_address())
	var answer: Array = await request.request_completed
	_expect([answer[1], answer[3].get_string_from_utf8().contains("Warband")], [200, true])
	await physics_frame
	_ai.live_viewer = false
	_run(1)
	_expect(_ai.get_viewer_address(), "")


func check_misuse_is_a_fault_that_names_its_cause() -> void:
	var patient: Patient = _add(Patient.new(), "patient")
	var stranger: Node = Node.new()
	var mistakes: Dictionary[String, Callable] = {
		"is not in the engine": _ai.order.bind(stranger, "go", null),
		"did you mean `advance`": _ai.order.bind(patient, "advnce", null),
		"not `plac`": _ai.order.bind(patient, "go", {"plac": Vector2.ONE}),
		"added already": _ai.add.bind(patient, "patient"),
		"cannot add null": _ai.add.bind(null, "patient"),
		"is not a type": _ai.expose.bind("speed", "float"),
		"declared already": _ai.expose.bind("health"),
		"`footprint` must be exposed as": _ai.expose.bind("footprint"),
		"`expose` it first": _ai.set_column.bind("helth", [1]),
		"call `reserve` first": _ai.set_column.bind("health", [1]),
		"set `keep_seconds` first": _ai.save_recording.bind("user://none.wbr"),
		"cannot reserve": _ai.reserve.bind(1 << 40),
		"unknown variant `lava`": _ai.set_terrain.bind(Rect2i(), "lava"),
		"cannot be -1 cells": _ai.set_map.bind(Vector2i(-1, 4)),
	}
	for cause: String in mistakes:
		mistakes[cause].call()
		_expect_fault(cause)
	stranger.free()
	_add(Node2D.new(), "medic")
	patient.health = "poor"
	_run(1)
	_expect(_faults.any(func(it: String) -> bool: return it.contains("property `health`")), true)
	_faults.clear()
	patient.health = 1
	_ai.call_started.disconnect(_signalled.append)
	_run(15)
	_expect_fault("no method of that name")
	_ai.specs = ["res://nowhere"]
	_expect(_ai.reload(), false)
	_expect_fault("res://nowhere: there is no such file or folder")


func _begin() -> void:
	_signalled.clear()
	_notices.clear()
	_ai = Warband.new()
	_ai.specs = ["res://ai"]
	_ai.tick_rate = 30
	root.add_child(_ai)
	_ai.fault.connect(_faults.append)
	_ai.call_started.connect(_signalled.append)
	_ai.notice.connect(
		func(_agent: Variant, what: StringName, subject: Variant, _context: Dictionary) -> void:
			_notices.append("%s %s" % [what, subject])
	)
	_ai.expose("health")
	_ai.expose_constant("side", "id")
	_ai.expose("rival", "id")
	_ai.set_global("night", false)
	_ai.declare_handler("heal")
	_ai.declare_handler("shoot")
	var height: Callable = func(at: Variant) -> float: return at.x * 10
	_ai.declare_input("height", "number", height, ["at: position"])
	_ai.declare_fetcher("ridge", _ridge, ["steps: number"])


func _ridge(agent: Node2D, steps: float) -> Array:
	return range(steps + 1).map(func(it: int) -> Vector2: return agent.position + Vector2(it, 0))


func _add(node: Node, kind: String) -> Node:
	var brain: WarbandBrain = WarbandBrain.new()
	brain.kind = kind
	node.add_child(brain)
	_ai.add_child(node)
	return node


## A medic, and two patients of whom only the near one is wounded.
func _add_ward(names: Array[String]) -> Medic:
	for name: String in names:
		var node: Node = Medic.new() if name == "Medic" else Patient.new()
		node.name = name
		node.set("health", 90 if name == "Far" else 10)
		_add(node, "medic" if name == "Medic" else "patient")
	return _ai.get_node("Medic")


## Three rectangles in a U, whose arms are 20 apart and join beyond y = 30.
func _corners() -> PackedVector2Array:
	var xs: Array[int] = [0, 10, 30, 40, 0, 10, 30, 40, 0, 40]
	var ys: Array[int] = [0, 0, 0, 0, 30, 30, 30, 30, 40, 40]
	return range(10).map(func(it: int) -> Vector2: return Vector2(xs[it], ys[it]))


func _quads() -> Array[PackedInt32Array]:
	return [[0, 1, 5, 4], [2, 3, 7, 6], [4, 5, 6, 7, 9, 8]]


func _navigate(region: Node, body: Variant, place: Callable) -> void:
	_ai.add_child(region)
	_ai.add_child(WarbandNavigator.new())
	var units: Array[Node] = []
	for index: int in 4:
		units.append(_add(body.new(), "rifleman"))
		units[index].position = place.call(Vector2(5, 20 + index))
	var goal: Variant = place.call(Vector2(35, 20))
	_ai.order(_ai.form_squad("section", units, null), "advance", goal)
	var has_crossed_the_gap: bool = false
	for tick: int in 6000:
		await physics_frame
		_ai.tick()
		var gap: Variant = place.call(Vector2(20, 20))
		has_crossed_the_gap = has_crossed_the_gap or units[0].position.distance_to(gap) < 9
		if "order_done advance" in _notices:
			break
	_expect(units.all(func(it: Node) -> bool: return it.position.distance_to(goal) < 8), true)
	_expect([has_crossed_the_gap, "order_done advance" in _notices], [false, true])
	_ai.order(units[0], "go", place.call(Vector2(35, -9)))
	for tick: int in 900:
		await physics_frame
		_ai.tick()
	_expect("order_failed go" in _notices, true)


func _write(path: String, text: String) -> void:
	FileAccess.open(path, FileAccess.WRITE).store_string(text)


func _run(ticks: int) -> void:
	for tick: int in ticks:
		_ai.tick()


func _expect_fault(cause: String) -> void:
	_expect(_faults.map(func(it: String) -> String: return cause if cause in it else it), [cause])
	_faults.clear()


func _expect(actual: Variant, expected: Variant) -> void:
	if actual != expected:
		_failures += 1
		print("FAILED: expected %s, not %s, at %s" % [expected, actual, get_stack().slice(1, 3)])
