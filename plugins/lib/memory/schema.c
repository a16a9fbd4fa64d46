/* schema.sql as a string. */
__asm__(".pushsection .rodata\n"
	".global kf_memory_schema\n.hidden kf_memory_schema\nkf_memory_schema:\n"
	".incbin \"" SCHEMA_FILE "\"\n"
	".byte 0\n.popsection");
