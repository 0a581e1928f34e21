extends RefCounted
## The AI of skirmish.json as a GDScript programmer would write it: typed, over a grid that is
## rebuilt by a counting sort, with each soldier thinking in one tick of 15.

enum Action { FLEE, SHOOT, RELOAD, REST, IDLE, NONE }

const RANGE: float = 6.0

var positions: PackedVector2Array
var sides: PackedInt64Array
var health: PackedFloat32Array
var ammo: PackedFloat32Array
## If there are any, attributes are read from these instead of from the arrays.
var soldiers: Array[Soldier] = []
var actions: PackedByteArray
var targets: PackedInt32Array
var starts: int = 0

var _width: int
var _cell_starts: PackedInt32Array
var _cells: PackedInt32Array
var _entries: PackedInt32Array


class Soldier:
	extends Node2D
	var side: StringName
	var health: float
	var ammo: float


func _init(count: int, size: float) -> void:
	_width = int(size / RANGE) + 1
	_cell_starts.resize(_width * _width + 2)
	_cells.resize(count)
	_entries.resize(count)
	positions.resize(count)
	targets.resize(count)
	actions.resize(count)
	actions.fill(Action.NONE)


func tick(now: int) -> void:
	for index: int in soldiers.size():
		positions[index] = soldiers[index].global_position
	_cell_starts.fill(0)
	for index: int in positions.size():
		var at: Vector2i = Vector2i(positions[index] / RANGE)
		var cell: int = at.y * _width + at.x
		_cells[index] = cell
		_cell_starts[cell + 2] += 1
	for cell: int in range(1, _cell_starts.size()):
		_cell_starts[cell] += _cell_starts[cell - 1]
	for index: int in _cells.size():
		var next: int = _cells[index] + 1
		_entries[_cell_starts[next]] = index
		_cell_starts[next] += 1
	for index: int in range(now % 15, positions.size(), 15):
		_think(index)


func _think(me: int) -> void:
	var near: PackedVector2Array = _enemies_near(me)
	var action: int = actions[me]
	var target: int = targets[me]
	var best: float = _score(me, action, target) * 1.25
	for rank: int in range(-1, mini(near.size(), 4)) if near else []:
		var option: int = Action.FLEE if rank < 0 else Action.SHOOT
		var other: int = int(near[maxi(rank, 0)].y)
		var score: float = _score(me, option, other)
		if score > best:
			best = score
			action = option
			target = other
	for option: int in range(Action.RELOAD, Action.NONE):
		var score: float = _score(me, option, -1)
		if score > best:
			best = score
			action = option
			target = -1
	if action != actions[me] or target != targets[me]:
		actions[me] = action
		targets[me] = target
		starts += 1


## Each is a squared distance and an index, nearest first.
func _enemies_near(me: int) -> PackedVector2Array:
	var near: PackedVector2Array = []
	var here: Vector2 = positions[me]
	var cell: Vector2i = Vector2i(here / RANGE)
	var side: int = sides[me]
	for row: int in range(maxi(cell.y - 1, 0), mini(cell.y + 2, _width)):
		var first: int = _cell_starts[row * _width + maxi(cell.x - 1, 0)]
		for entry: int in range(first, _cell_starts[row * _width + mini(cell.x + 2, _width)]):
			var other: int = _entries[entry]
			if sides[other] != side:
				var squared: float = here.distance_squared_to(positions[other])
				if squared <= RANGE * RANGE:
					near.append(Vector2(squared, other))
	near.sort()
	return near


func _score(me: int, action: int, target: int) -> float:
	match action:
		Action.FLEE:
			if _health(me) < 0.25:
				return 16.0 * maxf(1.0 - positions[me].distance_to(positions[target]) / 12.0, 0.0)
		Action.SHOOT:
			if _ammo(me) > 0.1:
				var nearness: float = maxf(
					1.0 - positions[me].distance_to(positions[target]) / RANGE, 0.0
				)
				return 8.0 * nearness * (1.0 - 0.5 * _health(target))
		Action.RELOAD:
			return 4.0 * (1.0 - _ammo(me))
		Action.REST:
			return 2.0 * (1.0 - _health(me))
		Action.IDLE:
			return 1.0
	return 0.0


func _health(index: int) -> float:
	return soldiers[index].health if soldiers else health[index]


func _ammo(index: int) -> float:
	return soldiers[index].ammo if soldiers else ammo[index]
