class_name SpeedCheck
extends SceneTree
## Times a tick beside the same AI in GDScript, taking turns in one world that ignores them both:
## its arguments are TICKS AGENTS...

const ByHand: GDScript = preload("by_hand.gd")
const ACTIONS: Array[String] = ["flee", "shoot", "reload", "rest", "idle"]

var _ai: Warband
var _twin: ByHand
var _size: float
var _positions: PackedVector2Array
var _headings: PackedVector2Array
var _health: PackedFloat32Array
var _ammo: PackedFloat32Array
var _calls: Dictionary[Variant, WarbandCall]


func _process(_delta: float) -> bool:
	var args: PackedStringArray = OS.get_cmdline_user_args()
	for count: String in args.slice(1):
		for as_nodes: bool in [false, true]:
			_compare(count.to_int(), args[0].to_int(), as_nodes)
	return true


func _compare(count: int, ticks: int, as_nodes: bool) -> void:
	_begin(count, as_nodes)
	var ours: Array[int] = []
	var theirs: Array[int] = []
	for tick: int in ticks:
		_step()
		var began: int = Time.get_ticks_usec()
		_tick(as_nodes)
		var between: int = Time.get_ticks_usec()
		_twin.tick(tick)
		theirs.append(Time.get_ticks_usec() - between)
		ours.append(between - began)
	_check_answers(count, as_nodes)
	ours.sort()
	theirs.sort()
	var line: Dictionary[String, Variant] = {
		"case": "godot/%s/%d" % ["nodes" if as_nodes else "arrays", count],
		"against": "gdscript",
		"ours_ns": ours[ticks >> 1] * 1000,
		"theirs_ns": theirs[ticks >> 1] * 1000,
		"ratio": snappedf(float(theirs[ticks >> 1]) / ours[ticks >> 1], 0.01),
	}
	print(JSON.stringify(line, "", false))
	_calls.clear()
	_ai.free()


func _begin(count: int, as_nodes: bool) -> void:
	seed(7)
	_size = sqrt(count) * 4.0
	_twin = ByHand.new(count, _size)
	_ai = Warband.new()
	_ai.specs = ["res://skirmish.json"]
	_ai.tick_rate = 30
	root.add_child(_ai)
	_ai.expose("health")
	_ai.expose("ammo")
	_ai.expose_constant("side", "id")
	_ai.declare_handler("act")
	_ai.set_handler("act", func(call: WarbandCall) -> void: _calls[call.agent] = call)
	for array: Variant in [_positions, _headings, _health, _ammo]:
		array.resize(count)
	for index: int in count:
		var side: StringName = [&"red", &"blue"][index % 2]
		_positions[index] = Vector2(randf(), randf()) * _size
		_headings[index] = Vector2(randf() - 0.5, randf() - 0.5)
		_health[index] = randf()
		_ammo[index] = randf()
		_twin.sides.append(_ai.id_of(side))
		if as_nodes:
			_twin.soldiers.append(ByHand.Soldier.new())
			_twin.soldiers[index].side = side
			_ai.add_child(_twin.soldiers[index])
			_ai.add(_twin.soldiers[index], "soldier")
	if not as_nodes:
		_ai.reserve(count)
		_ai.spawn(range(count), "soldier")
		_ai.set_column("side", _twin.sides)
		_twin.positions = _positions
		_twin.health = _health
		_twin.ammo = _ammo


func _step() -> void:
	for index: int in _positions.size():
		_positions[index] = (_positions[index] + _headings[index] * 0.1).posmod(_size)
		_health[index] = fmod(_health[index] + 0.001, 1.0)
		_ammo[index] = fmod(_ammo[index] + 0.0017, 1.0)
	for index: int in _twin.soldiers.size():
		_twin.soldiers[index].position = _positions[index]
		_twin.soldiers[index].health = _health[index]
		_twin.soldiers[index].ammo = _ammo[index]


func _tick(as_nodes: bool) -> void:
	if not as_nodes:
		_ai.set_column("position", _positions)
		_ai.set_column("health", _health)
		_ai.set_column("ammo", _ammo)
	_ai.tick()


## The two think in different ticks, so they are compared after both start afresh in a still world.
func _check_answers(count: int, as_nodes: bool) -> void:
	_ai.cancel(range(count))
	_twin.actions.fill(ByHand.Action.NONE)
	for tick: int in 30:
		_tick(as_nodes)
		_twin.tick(tick)
	for index: int in count:
		var call: WarbandCall = _calls[_twin.soldiers[index] if as_nodes else index]
		var ours: Array = [_ai.doing(index)[0], _ai.id_of(call.target)]
		var theirs: Array = [ACTIONS[_twin.actions[index]], _twin.targets[index]]
		if ours != theirs:
			push_error("soldier %d does %s, and its twin %s" % [index, ours, theirs])
