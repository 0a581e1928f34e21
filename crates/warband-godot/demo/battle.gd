extends Node2D
## Two factions train soldiers and fight, on Warband's stock AI. The player has a squad of guards.

## A cell's width in pixels, and the map's size in cells.
const CELL: int = 16
const MAP: Vector2i = Vector2i(72, 40)
const WALLS: Array[Rect2i] = [Rect2i(35, 0, 2, 13), Rect2i(35, 27, 2, 13), Rect2i(22, 17, 3, 6)]
## Gold in each tick.
const INCOME: float = 0.75

var guards: int

var _factions: Array[Piece] = []
var _news: String

@onready var ai: Warband = $AI


func _ready() -> void:
	for attribute: String in ["gold", "health", "max_health", "damage", "reach"]:
		ai.expose(attribute)
	ai.expose_constant("side", "id")
	ai.declare_handler("attack")
	ai.declare_handler("train", ["price: number"])
	ai.set_map(MAP)
	ai.set_map_transform(Vector2.ZERO, CELL)
	for wall: Rect2i in WALLS:
		ai.set_terrain(wall, "wall")
	ai.notice.connect(_on_notice)

	_found(Color.CORNFLOWER_BLUE, Vector2(120, 320))
	_found(Color.INDIAN_RED, Vector2(1032, 320))
	var members: Array[Piece] = []
	for index: int in 4:
		members.append(_add("guard", _factions[0], Vector2(100 + 24 * index, 480)))
	guards = ai.form_squad("guards", members, null)


func _physics_process(_delta: float) -> void:
	for faction: Piece in _factions:
		faction.gold += INCOME
	$Status.text = "Click to send the gold guards. %s" % _news


func _unhandled_input(event: InputEvent) -> void:
	if event is InputEventMouseButton and event.pressed and ai.members_of(guards):
		ai.order(guards, "advance", event.position)
		_news = "They are on their way."


func _draw() -> void:
	draw_rect(Rect2(Vector2.ZERO, MAP * CELL), Color(0.16, 0.22, 0.16))
	for wall: Rect2i in WALLS:
		draw_rect(Rect2(wall.position * CELL, wall.size * CELL), Color.DIM_GRAY)


func _on_notice(agent: Variant, what: StringName, _subject: Variant, _context: Dictionary) -> void:
	if agent is int and agent == guards and what in [&"order_done", &"order_failed"]:
		_news = "They have arrived." if what == &"order_done" else "They cannot get there."


func _found(colour: Color, at: Vector2) -> void:
	var faction: Piece = _add("nation", null, at)
	faction.colour = colour
	_factions.append(faction)
	_add("town", faction, at).trained.connect(_on_trained)


func _on_trained(kind: String, town: Piece) -> void:
	_add(kind, town.side, town.position + Vector2(0, 32))


func _add(kind: String, faction: Piece, at: Vector2) -> Piece:
	var piece: Piece = Piece.new(kind, faction, at)
	add_child(piece, true)
	if faction and kind != "guard":
		ai.set_commander(piece, faction)
	return piece
