extends SceneTree
## Plays the game that every binding plays, and prints what they print:
## forage.gd -- SPECS AGENTS TICKS nodes|arrays

## Ticks that are not timed, in which buffers grow.
const WARM_UP: int = 30

var _ai: Warband = Warband.new()
var _nodes: Array[Plot] = []
var _positions: PackedVector2Array
var _hunger: PackedFloat32Array
var _berries: PackedFloat32Array
var _meals: Array[WarbandCall] = []


class Plot:
	extends Node2D
	var hunger: float = NAN
	var berries: float = NAN


func _process(_delta: float) -> bool:
	var args: PackedStringArray = OS.get_cmdline_user_args()
	var agents: int = args[1].to_int()
	var ticks: int = args[2].to_int()
	_ai.specs = [args[0]]
	_ai.tick_rate = 30
	_ai.hot_reload = false
	root.add_child(_ai)
	_ai.expose("hunger")
	_ai.expose("berries")
	_ai.declare_handler("eat", ["berries: number"])
	_ai.set_handler("eat", func(call: WarbandCall) -> void: _meals.append(call))
	_plant(agents, args[3] == "nodes")

	var digest: int = 0
	var meals: int = 0
	var in_engine: int = 0
	for tick: int in ticks:
		var began: int = Time.get_ticks_usec()
		_tick()
		in_engine += Time.get_ticks_usec() - began if tick >= WARM_UP else 0
		for index: int in agents:
			_hunger[index] += 1.0 / 256.0
		for meal: WarbandCall in _meals:
			var ids: Array[int] = [_ai.id_of(meal.agent), _ai.id_of(meal.target)]
			_hunger[ids[0]] = 0.0
			_berries[ids[1]] -= meal.arg("berries")
			meal.done()
			digest = _mix(digest, [tick] + ids)
			meals += 1
		for meal: WarbandCall in _meals:
			_clear_if_bare(_ai.id_of(meal.target))
		_meals.clear()

	for index: int in agents if _nodes else 0:
		_positions[index] = _nodes[index].position
	var bits: PackedInt32Array = _positions.slice(0, agents).to_byte_array().to_int32_array()
	digest = _mix(digest, Array(bits).map(func(it: int) -> int: return it & 0xffffffff))
	_tick()
	print("meals %d digest %s checksum %s" % [meals, _hex(digest), _hex(_ai.checksum())])
	print("engine_us %.1f" % (float(in_engine) / maxi(ticks - WARM_UP, 1)))
	return true


func _plant(agents: int, as_nodes: bool) -> void:
	var side: int = int(sqrt(agents)) | 1
	var count: int = agents + (agents >> 2)
	if not as_nodes:
		_ai.reserve(count)
	for index: int in count:
		var is_forager: bool = index < agents
		var plot: int = index if is_forager else (index - agents) * 4
		var row: int = floori(float(plot) / side)
		_positions.append(Vector2(plot % side * 4 + (0 if is_forager else 2), row * 4))
		_hunger.append(index * 37 % 100 / 128.0 if is_forager else NAN)
		_berries.append(NAN if is_forager else 6.0)
		var kind: String = "forager" if is_forager else "bush"
		if as_nodes:
			_nodes.append(Plot.new())
			_nodes[index].position = _positions[index]
			root.add_child(_nodes[index])
			_ai.add(_nodes[index], kind)
		else:
			_ai.spawn(index, kind)


func _tick() -> void:
	if _nodes:
		for index: int in _nodes.size():
			if is_instance_valid(_nodes[index]):
				_nodes[index].hunger = _hunger[index]
				_nodes[index].berries = _berries[index]
		_ai.tick()
		return
	_ai.set_column("position", _positions)
	_ai.set_column("hunger", _hunger)
	_ai.set_column("berries", _berries)
	_ai.tick()
	_positions = _ai.apply_steering(_positions)


func _clear_if_bare(bush: int) -> void:
	if bush == -1 or not _berries[bush] <= 0.0:
		return
	_berries[bush] = NAN
	_positions[bush] = Vector2(NAN, NAN)
	_ai.remove(bush)
	if _nodes:
		_nodes[bush].free()


func _mix(digest: int, words: Array) -> int:
	for word: int in words:
		digest = (digest ^ word) * 0x100000001b3
	return digest


func _hex(number: int) -> String:
	return String.num_uint64(number, 16).lpad(16, "0")
