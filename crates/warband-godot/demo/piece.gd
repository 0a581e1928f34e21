class_name Piece
extends Node2D
## A faction, a town or a soldier. The specs read its properties, and call `attack` and `train`.

signal trained(kind: String, town: Piece)

## The health, damage and reach of each kind.
const STATS: Dictionary[String, Vector3] = {
	"nation": Vector3(1, 0, 0),
	"town": Vector3(600, 0, 0),
	"spearman": Vector3(90, 12, 24),
	"archer": Vector3(50, 8, 96),
	"guard": Vector3(120, 12, 128),
}

var kind: String
## Its faction. A faction is its own side.
var side: Piece
var colour: Color
var gold: float
var health: float
var max_health: float
var damage: float
var reach: float

var _shot: Vector2
var _shot_fades: float


func _init(of_kind: String, faction: Piece, at: Vector2) -> void:
	kind = of_kind
	name = kind
	side = faction if faction else self
	position = at
	max_health = STATS[kind].x
	health = max_health
	damage = STATS[kind].y
	reach = STATS[kind].z
	var brain: WarbandBrain = WarbandBrain.new()
	brain.kind = kind
	add_child(brain)


func _process(delta: float) -> void:
	_shot_fades -= delta
	queue_redraw()


func _draw() -> void:
	if kind == "nation":
		return
	var radius: float = 20.0 if kind == "town" else 6.0
	if _shot_fades > 0.0:
		draw_line(Vector2.ZERO, _shot - position, Color(1, 1, 1, 0.6))
	if kind == "town" or kind == "spearman":
		draw_rect(Rect2(-radius, -radius, 2 * radius, 2 * radius), side.colour)
	else:
		draw_circle(Vector2.ZERO, radius, Color.GOLD if kind == "guard" else side.colour)
	draw_rect(Rect2(-radius, -radius - 4, 2 * radius * health / max_health, 2), Color.WHITE)


## Returning a bool ends the call at once, as done or as failed.
func attack(call: WarbandCall) -> bool:
	var victim: Piece = call.target
	if victim.health <= 0.0:
		return false
	victim.health -= damage
	if victim.health <= 0.0:
		victim.queue_free()
	_shot = victim.position
	_shot_fades = 0.2
	return true


func train(call: WarbandCall) -> void:
	var price: float = call.arg("price")
	if side.gold < price:
		call.fail("the faction is short of gold")
		return
	side.gold -= price
	trained.emit(call.item, self)
	call.done()
