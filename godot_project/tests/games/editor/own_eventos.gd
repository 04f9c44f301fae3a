extends Node

signal sonido_emitido(pos, volumen)
