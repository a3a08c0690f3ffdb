libinternal_la_SOURCES += \
	%D%/description.h \
	%D%/model.h
