extends Area2D

const SPEED: float = 150.0


func _physics_process(delta: float) -> void:
	position += transform.x * SPEED * delta


func _on_body_entered(body: Node2D) -> void:
	if body.is_in_group(&"player"):
		body.take_hit(transform.x * 100.0)
	queue_free()
