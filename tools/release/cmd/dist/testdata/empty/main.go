// Command empty stands in for the plugin, which takes minutes to compile for another system.
package main

func main() {}
