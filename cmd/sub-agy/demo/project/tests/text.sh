. ./text.sh
expect "Hello, Ada" greet Ada
