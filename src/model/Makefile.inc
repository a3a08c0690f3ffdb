libinternal_la_SOURCES += \
	%D%/description.h \
	%D%/model.h \
	%D%/node.h \
	%D%/parameters.h \
	%D%/scope.h
