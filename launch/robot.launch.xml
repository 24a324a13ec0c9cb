<?xml version="1.0"?>
<!-- The whole stack on a robot. Its topics, frames and limits are in robot.yaml. -->
<launch>
  <let name="defaults" value="$(find-pkg-share ivnav_bringup)/launch/robot.yaml"/>
  <arg name="params" default="$(var defaults)" description="A file of the parameters that differ from robot.yaml"/>
  <arg name="namespace" default="/" description="Namespace of all nodes, topics and services"/>
  <arg name="use_sim_time" default="false" description="Take the time from /clock"/>
  <arg name="respawn" default="false" description="Restart a node that dies"/>
  <arg name="on_board" default="true" description="Start the nodes that must run on the robot"/>
  <arg name="models" default="true" description="Start the nodes that may run on another host"/>
  <arg name="provider" default="auto" description="Where the models run: auto, cpu, cuda or tensorrt"/>
  <arg name="navigator" default="duet" description="A shipped navigator or the folder of a bundle"/>
  <arg name="gate" default="careful" description="What decides when to ask"/>
  <arg name="questions" default="-1.0" description="Mean questions per episode; negative takes the default of the gate"/>
  <arg name="max_questions" default="-1" description="The most questions in any episode; negative sets no cap"/>
  <arg name="threshold" default="-1.0" description="Ask above this doubt; negative takes the calibrated threshold"/>
  <arg name="helper" default="seeree" description="Who answers: seeree or the folder of a bundle"/>
  <arg name="map" default="" description="For the helper alone: a saved map of the building"/>
  <arg name="destination" default="" description="For the helper alone: the id, name or description of a place"/>
  <arg name="console" default="true" description="Serve the page of the operator"/>
  <arg name="console_address" default="127.0.0.1" description="Any but loopback needs IVNAV_CONSOLE_TOKEN"/>
  <arg name="console_port" default="0" description="0 takes the first free port from 8642"/>
  <arg name="console_names" default="" description="Further host names of the console, separated by commas"/>

  <group if="$(var on_board)">
    <node pkg="ivnav_bringup" exec="robot_bridge" namespace="$(var namespace)" respawn="$(var respawn)" output="screen">
      <param from="$(var defaults)"/>
      <param from="$(var params)"/>
      <param name="use_sim_time" value="$(var use_sim_time)" type="bool"/>
    </node>
    <node pkg="ivnav_bringup" exec="driver" namespace="$(var namespace)" respawn="$(var respawn)" output="screen">
      <param from="$(var defaults)"/>
      <param from="$(var params)"/>
      <param name="params" value="$(var params)" type="str"/>
      <param name="use_sim_time" value="$(var use_sim_time)" type="bool"/>
    </node>
    <node pkg="ivnav_bringup" exec="watchdog" namespace="$(var namespace)" respawn="$(var respawn)" output="screen">
      <param from="$(var defaults)"/>
      <param from="$(var params)"/>
      <param name="use_sim_time" value="$(var use_sim_time)" type="bool"/>
    </node>
  </group>

  <group if="$(var models)">
    <node pkg="ivnav_bringup" exec="perception" namespace="$(var namespace)" respawn="$(var respawn)" output="screen">
      <param from="$(var defaults)"/>
      <param from="$(var params)"/>
      <param name="use_sim_time" value="$(var use_sim_time)" type="bool"/>
      <param name="provider" value="$(var provider)" type="str"/>
    </node>
    <node pkg="ivnav_bringup" exec="mapper" namespace="$(var namespace)" respawn="$(var respawn)" output="screen">
      <param from="$(var defaults)"/>
      <param from="$(var params)"/>
      <param name="use_sim_time" value="$(var use_sim_time)" type="bool"/>
    </node>
    <node pkg="ivnav_bringup" exec="navigator" namespace="$(var namespace)" respawn="$(var respawn)" output="screen">
      <param from="$(var defaults)"/>
      <param from="$(var params)"/>
      <param name="use_sim_time" value="$(var use_sim_time)" type="bool"/>
      <param name="provider" value="$(var provider)" type="str"/>
      <param name="navigator" value="$(var navigator)" type="str"/>
    </node>
    <node pkg="ivnav_bringup" exec="gate" namespace="$(var namespace)" respawn="$(var respawn)" output="screen">
      <param from="$(var defaults)"/>
      <param from="$(var params)"/>
      <param name="use_sim_time" value="$(var use_sim_time)" type="bool"/>
      <param name="provider" value="$(var provider)" type="str"/>
      <param name="gate" value="$(var gate)" type="str"/>
      <param name="navigator" value="$(var navigator)" type="str"/>
      <param name="helper" value="$(var helper)" type="str"/>
      <param name="questions" value="$(var questions)" type="float"/>
      <param name="max_questions" value="$(var max_questions)" type="int"/>
      <param name="threshold" value="$(var threshold)" type="float"/>
    </node>
    <node pkg="ivnav_bringup" exec="helper" namespace="$(var namespace)" respawn="$(var respawn)" output="screen">
      <param from="$(var defaults)"/>
      <param from="$(var params)"/>
      <param name="use_sim_time" value="$(var use_sim_time)" type="bool"/>
      <param name="provider" value="$(var provider)" type="str"/>
      <param name="helper" value="$(var helper)" type="str"/>
      <param name="map" value="$(var map)" type="str"/>
      <param name="destination" value="$(var destination)" type="str"/>
      <param name="house" value="" type="str"/>
    </node>
    <node pkg="ivnav_bringup" exec="coordinator" namespace="$(var namespace)" respawn="$(var respawn)" output="screen">
      <param from="$(var defaults)"/>
      <param from="$(var params)"/>
      <param name="use_sim_time" value="$(var use_sim_time)" type="bool"/>
    </node>
    <node pkg="ivnav_bringup" exec="visualizer" namespace="$(var namespace)" respawn="$(var respawn)" output="screen">
      <param from="$(var defaults)"/>
      <param from="$(var params)"/>
      <param name="use_sim_time" value="$(var use_sim_time)" type="bool"/>
    </node>
    <node pkg="ivnav_bringup" exec="console" if="$(var console)" namespace="$(var namespace)" respawn="$(var respawn)" output="screen">
      <param from="$(var defaults)"/>
      <param from="$(var params)"/>
      <param name="use_sim_time" value="$(var use_sim_time)" type="bool"/>
      <param name="console_address" value="$(var console_address)" type="str"/>
      <param name="console_port" value="$(var console_port)" type="int"/>
      <param name="console_names" value="$(var console_names)" type="str"/>
    </node>
  </group>

  <include file="$(find-pkg-share ivnav_bringup)/launch/record.launch.xml"/>
</launch>
