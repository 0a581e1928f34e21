class_name WarbandNavigator
extends Node
## Carries out the specs' [code]move[/code] on Godot's navigation meshes, in 2D or 3D.
## Add it as a child of the [Warband] node.

## Units a second, where neither the call nor the agent's property [code]speed[/code] says.
@export var speed: float = 3.0
## How near a move must get, where the call does not say.
@export var stop_distance: float = 0.1
## The navigation layers that routes may use.
@export_flags_2d_navigation var navigation_layers: int = 1

var _moves: Array[Move] = []


## A running call of [code]move[/code]. Its points are on the ground plane.
class Move:
	var call: WarbandCall
	var body: Node
	var goal: Vector2 = Vector2.INF
	var map_iteration: int = -1
	var route: Array[Vector2] = []
	var least_left: float = INF


func _ready() -> void:
	var warband: Warband = get_parent() as Warband
	if warband == null:
		push_error("Warband: %s must be a child of a Warband node" % get_path())
		return
	warband.declare_move()
	warband.set_handler("move", _start)


func _physics_process(delta: float) -> void:
	_moves = _moves.filter(func(move: Move) -> bool: return move.call.is_running)
	for move: Move in _moves:
		if is_instance_valid(move.body) and move.body.is_inside_tree():
			_advance(move, delta)


func _start(call: WarbandCall) -> void:
	if not (call.agent is Node2D or call.agent is Node3D):
		call.fail("only a Node2D or a Node3D can move")
		return
	var move: Move = Move.new()
	move.call = call
	move.body = call.agent
	_moves.append(move)


func _advance(move: Move, delta: float) -> void:
	var goal: Variant = _destination(move.call)
	if goal == null:
		move.call.fail("it has nowhere to go")
		return
	var here: Vector2 = _on_ground(move.body.global_position)
	var near_enough: float = _first([move.call.arg("stop_distance"), stop_distance])
	if here.distance_to(_on_ground(goal)) <= near_enough:
		move.call.done()
		return
	if not _keep_route(move, goal, near_enough):
		return
	var pace: float = _first([move.call.arg("speed"), move.body.get("speed"), speed])
	while move.route.size() > 1 and here.distance_to(move.route[0]) <= pace * delta / 8.0:
		move.route.pop_front()
		move.least_left = INF
	var left: float = here.distance_to(move.route[0])
	if move.route.size() == 1 and left <= pace * delta / 8.0:
		if move.route[0].distance_to(move.goal) > maxf(near_enough, pace * delta):
			move.call.fail("the navigation mesh has no route there")
		else:
			move.call.done()
		return
	if left < move.least_left:
		move.least_left = left
		move.call.progress()
	_drive(move.body, (move.route[0] - here).limit_length(pace * delta), delta)


## Finds a route if the goal has moved or the mesh has changed. Returns whether there is one yet.
func _keep_route(move: Move, goal: Variant, near_enough: float) -> bool:
	var body: Node = move.body
	var server: Object = NavigationServer3D if body is Node3D else NavigationServer2D
	var world: Resource = body.get_world_3d() if body is Node3D else body.get_world_2d()
	var iteration: int = server.map_get_iteration_id(world.navigation_map)
	var target: Vector2 = _on_ground(goal)
	var leeway: float = maxf(
		near_enough / 2.0, _on_ground(body.global_position).distance_to(target) / 8.0
	)
	if (
		iteration > 0
		and (iteration != move.map_iteration or move.goal.distance_to(target) > leeway)
	):
		var from: Variant = body.global_position
		var to: Variant = Vector3(target.x, from.y, target.y) if body is Node3D else target
		var path: Array = server.map_get_path(
			world.navigation_map, from, to, true, navigation_layers
		)
		move.route.assign(path.map(_on_ground))
		move.goal = target
		move.map_iteration = iteration
		move.least_left = INF
	return not move.route.is_empty()


func _drive(body: Node, step: Vector2, delta: float) -> void:
	var offset: Variant = Vector3(step.x, 0.0, step.y) if body is Node3D else step
	if body is CharacterBody3D:
		offset.y = body.velocity.y * delta
	if body is CharacterBody2D or body is CharacterBody3D:
		body.velocity = offset / delta
		body.move_and_slide()
	else:
		body.global_position += offset


func _destination(call: WarbandCall) -> Variant:
	var to: Variant = _first([call.arg("to"), call.place, call.target])
	if typeof(to) == TYPE_OBJECT:
		return to.get("global_position") if is_instance_valid(to) else null
	return to if to is Vector2 or to is Vector3 else null


func _first(choices: Array) -> Variant:
	for choice: Variant in choices:
		if typeof(choice) != TYPE_NIL:
			return choice
	return null


func _on_ground(point: Variant) -> Vector2:
	return Vector2(point.x, point.z) if point is Vector3 else point
