class_name WarbandBrain
extends Node
## Makes its parent an agent or a SmartObject of the specs, for as long as both are in the tree.

## The name of a brain or an object in the specs.
@export var kind: String
## The engine. By default it is the first [Warband] node in the tree.
@export var warband: Warband

var _body: Node


func _ready() -> void:
	_body = get_parent()
	if warband == null:
		warband = get_tree().get_first_node_in_group("warband") as Warband
	if warband == null:
		push_error("Warband: %s has a brain, but the tree has no Warband node" % _body.get_path())
	elif warband.id_of(_body) == -1:
		warband.add(_body, kind)


func _exit_tree() -> void:
	# A node that comes back from a pool joins again.
	request_ready()


func _notification(what: int) -> void:
	if what != NOTIFICATION_PREDELETE or not is_instance_valid(warband):
		return
	if is_instance_valid(_body) and warband.id_of(_body) != -1:
		warband.remove(_body)
